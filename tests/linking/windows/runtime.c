/* The symbols that an archive for MSVC needs from Microsoft's runtime, and that MinGW's lacks. */
int _fltused;

__asm__(
    ".text\n"
    ".globl __chkstk\n"
    "__chkstk: jmp ___chkstk_ms\n"
    /* A panic's type descriptor points at this table, and nothing reads it. */
    ".data\n"
    ".globl \"??_7type_info@@6B@\"\n"
    "\"??_7type_info@@6B@\": .quad 0\n"
    ".text\n");
