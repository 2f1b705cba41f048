/* Prints what tests/c_abi/hashes.rs reports, which rustc cannot link for Windows here. */
#include <stdio.h>

const char *report(void);

int main(void) { return fputs(report(), stdout) < 0; }
