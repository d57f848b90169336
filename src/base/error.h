/* A fallible function returns a status and fills an error that its caller owns. */
#ifndef CSW_ERROR_H
#define CSW_ERROR_H

/* The values are the program's exit codes. */
typedef enum { CSW_OK = 0, CSW_FAILED = 1, CSW_BAD_INPUT = 2 } csw_status;

typedef struct {
    int line; /* of the sweep file; 0 where no line is to blame */
    char message[1024];
} csw_error;

#define CSW_PRINTF(text, first) __attribute__((format(printf, text, first)))

void csw_error_set(csw_error *error, int line, const char *format, ...) CSW_PRINTF(3, 4);

/* `return CSW_FAIL(error, CSW_FAILED, "...", ...)` */
#define CSW_FAIL(error, status, ...) (csw_error_set(error, 0, __VA_ARGS__), (status))

/* Passes a failure on to the caller. */
#define CSW_TRY(call)                                                                              \
    do {                                                                                           \
        const csw_status tried = (call);                                                           \
        if (tried != CSW_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

#endif
