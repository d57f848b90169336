/* one_job SWEEP_TEXT [KERNEL], built against the installed library by test_install.py. */
#include <capsweep/capsweep.h>
#include <stdio.h>

int main(int argc, char **argv) {
    csw_estimate e;
    const int status = csw_estimate_run(argv[1], argc > 2 ? argv[2] : NULL, &e);
    printf("version %s\nmessage %s\nid %s\nflags %s\npoints %d\n", csw_library_version(), e.message,
           e.id, e.flags, e.points);
    printf("estimate_nats %a\nstderr_nats %a\ninput_mi_nats %a\ncapacity_upper_nats %a\n",
           e.estimate_nats, e.stderr_nats, e.input_mi_nats, e.capacity_upper_nats);
    printf("position %a\nprobability %a\n", e.position[1][0], e.probability[1]);
    return status;
}
