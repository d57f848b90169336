#include "base/text.h"
#include "kernel/backends.h"

#include <stddef.h>
#include <strings.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

const csw_kernel *const csw_kernels[] = {
#ifdef __x86_64__
    &csw_kernel_avx512, &csw_kernel_avx2,
#endif
    &csw_kernel_openblas, &csw_kernel_baseline, NULL};

bool csw_kernel_supported(const csw_kernel *kernel) {
#ifdef __x86_64__
    if (kernel == &csw_kernel_avx512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    if (kernel == &csw_kernel_avx2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
    return kernel != NULL;
}

bool csw_kernel_has_bf16(const csw_kernel *kernel) {
#ifdef __x86_64__
    unsigned a, b, c, d;
    if (!__get_cpuid_count(7, 1, &a, &b, &c, &d) || !(a >> 5 & 1)) /* AVX512_BF16 */
        return false;
#endif
    return kernel->pack != NULL;
}

csw_status csw_kernel_choose(const char *name, const csw_kernel **kernel, csw_error *error) {
    const bool any = !name || strcasecmp(name, "auto") == 0;
    csw_nearest nearest = {.typed = any ? "" : name};
    for (const csw_kernel *const *each = csw_kernels; *each; each++) {
        const bool named = !any && strcasecmp(name, (*each)->name) == 0;
        if ((any || named) && csw_kernel_supported(*each)) {
            *kernel = *each;
            return CSW_OK;
        }
        if (named)
            return CSW_FAIL(error, CSW_BAD_INPUT, "this CPU cannot run the %s kernels", name);
        csw_nearest_offer(&nearest, (*each)->name);
    }
    return CSW_FAIL(error, CSW_BAD_INPUT,
                    "unknown kernel '%s'; the nearest is '%s' (see `capsweep list kernels`)",
                    nearest.typed, nearest.best);
}
