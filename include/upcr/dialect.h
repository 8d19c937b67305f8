/* Tells the translator which C the compiler is reading, and spells what differs between dialects. */
#ifndef UPCR_DIALECT_H
#define UPCR_DIALECT_H

#ifdef __UPC__
#ifdef __clang__
#pragma upcc dialect clang
#endif
#ifndef __STRICT_ANSI__
#pragma upcc dialect gnu
#endif
#ifdef __STDC_VERSION__
#if __STDC_VERSION__ >= 199901L
#pragma upcc dialect c99
#endif
/* Earlier compilers take -std=c2x, but have none of its keywords. */
#if __STDC_VERSION__ > 201710L && (__GNUC__ >= 13 || defined __clang__ && __clang_major__ >= 15)
#pragma upcc dialect c23
#endif
#endif
#ifdef __GNUC_STDC_INLINE__
#pragma upcc dialect standard_inline
#endif
#ifdef __CHAR_UNSIGNED__
#pragma upcc dialect unsigned_char
#endif
#ifdef _OPENMP
#pragma upcc dialect openmp
#endif
#endif

/* Block and element sizes are constants only after inlining, and divisions by them must be too. */
#ifdef __OPTIMIZE__
#define UPCR_INLINE static __inline__ __attribute__((__always_inline__, __artificial__, __unused__))
#else
#define UPCR_INLINE static __inline__ __attribute__((__unused__))
#endif

/* To gcc this means nine times in ten, and it gives up registers for the tenth. */
#define UPCR_LIKELY(condition) __builtin_expect(!!(condition), 1)

#if defined __clang__ ? __clang_major__ >= 11 : __GNUC__ >= 9
#define UPCR_OFTEN(condition) __builtin_expect_with_probability(!!(condition), 1, 0.5)
#define UPCR_NEARLY_ALWAYS(condition) __builtin_expect_with_probability(!!(condition), 1, 0.998)
#else
#define UPCR_OFTEN(condition) (condition)
#define UPCR_NEARLY_ALWAYS(condition) UPCR_LIKELY(condition)
#endif

#endif
