/* The contract between generated C and the runtime. upcc includes it ahead of every UPC file.
 *
 * It includes no system header, so the program's own feature macros still come first. Generated C
 * is not preprocessed again, so it uses this header's types, functions and enums, never its macros. */
#ifndef UPCR_H
#define UPCR_H

#include <upcr/dialect.h>
#include <upcr/job.h>
#include <upcr/pointer.h>
#include <upcr/sync.h>
#include <upcr/remote.h>
#include <upcr/access.h>
#include <upcr/tools.h>
#include <upcr/library.h>
#include <upcr/irregular.h>
#include <upcr/loop.h>
#include <upcr/walk.h>
#include <upcr/unit.h>

/* Programs written for other compilers name these before including any header. Plain C may rename the keyword. */
#if defined __UPC__ && !defined shared
typedef shared struct upcr_lock upc_lock_t;
typedef shared struct upcr_atomicdomain upc_atomicdomain_t;
#endif

#endif
