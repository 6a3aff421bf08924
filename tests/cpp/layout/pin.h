// Compile-time checks that read the same in C11 and C++.
#ifndef FERRULE_TESTS_CPP_LAYOUT_PIN_H_
#define FERRULE_TESTS_CPP_LAYOUT_PIN_H_

#include <assert.h>
#include <stdalign.h>
#include <stddef.h>

#define PIN_VALUE(name, value) static_assert((name) == (value), #name)
#define PIN_STRUCT(T, size, alignment) \
  static_assert(sizeof(T) == (size) && alignof(T) == (alignment), #T)
#define PIN_FIELD(T, field, offset, size) \
  static_assert(offsetof(T, field) == (offset) && sizeof(((T*)0)->field) == (size), #T "." #field)

#endif  // FERRULE_TESTS_CPP_LAYOUT_PIN_H_
