/* Lets a header that was written in C be compiled as OpenCL C. */
#define GLOBAL global
#define sqrtf sqrt
#define fabsf fabs
#define floorf floor

#ifdef NATIVE_MATH
#define logf native_log
#else
#define logf log
#endif

#ifdef UNROLLED
#define UNROLL _Pragma("unroll")
#else
#define UNROLL
#endif

#define GROUP(x, y) __attribute__((reqd_work_group_size(x, y, 1)))

/* An index that cannot wrap around lets the compiler see which addresses are consecutive. */
#ifndef INDEX
#define INDEX uint
#endif
