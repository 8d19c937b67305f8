/* What each object file tells the runtime. It puts a pointer to each descriptor in a linker section:
 * `upcr_units`, `upcr_objects` or `upcr_initialisers`. Pointers need no padding; descriptors might. */
#ifndef UPCR_UNIT_H
#define UPCR_UNIT_H

/* Only a runtime with this contract defines the symbol, so a stale object file fails to link. */
extern const char upcr_contract __asm__("upcr_contract_2");

/* How the file was compiled. All files of a program must agree on these. */
enum {
    upcr_settings = 0
#ifdef UPCR_PTHREADS
        | 1
#endif
#ifdef UPCR_MPI
        | 2
#endif
#ifdef UPCR_WIDE
        | 4
#endif
};

typedef struct {
    const char *contract; /* &upcr_contract */
    const char *file;
    unsigned long largest_block; /* of any type in the file; it decides the phase's bits */
    int static_threads;          /* 0 if THREADS is dynamic */
    int settings;                /* upcr_settings */
} upcr_unit_t;

/* A shared object of static storage. A tentative definition may repeat, with the same `proxy`. */
typedef struct {
    upcr_pshared_ptr_t *proxy; /* the runtime stores the object's offset on thread 0 here */
    const char *name;
    const char *site; /* "file:line" */
    unsigned long element_size, alignment;
    unsigned long elements; /* innermost elements, for each thread if `times_threads` is set */
    unsigned long block;    /* 0 if indefinite, and for anything but an array */
    const void *image;      /* the first `image_size` bytes of its initial value, in index order */
    unsigned long image_size;
    int times_threads;
} upcr_object_t;

/* Stores the addresses that initialisers hold. Every thread runs each one, once all objects have
 * their places and images, and before the start-up barrier and the program's constructors. */
typedef void (*upcr_initialiser_t)(void);

/* Under -pthreads, the section `upcr_constructors` lists the file's constructors and destructors. */

#endif
