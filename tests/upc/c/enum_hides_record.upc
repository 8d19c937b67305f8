// An inner enumeration may take the tag of a record whose shared objects are still used.
// stdout: 7 2 3 9 1
#include <stdio.h>

struct item { int key; double weight; };
shared struct item items[THREADS], copies[THREADS];

static int in_a_prototype(void) {
    enum item { FIRST = 1 } (*pick)(enum item) = 0;
    copies[0] = items[0];
    return pick ? 0 : FIRST;
}

int main(void) {
    if (MYTHREAD != 0) return 0;
    enum item { RED = 2, GREEN } colour = RED;
    items[0].key = 7;
    enum item other = (enum item)(colour + 1);
    {
        struct item { char letter; } inner = {9};
        static shared struct item letters[THREADS];
        {
            enum item { BLUE } last = BLUE;
            letters[last] = inner;
            copies[THREADS - 1] = items[last];
        }
        int key = copies[THREADS - 1].key;
        printf("%d %d %d %d %d\n", key, colour, other, letters[0].letter, in_a_prototype());
    }
    return 0;
}
