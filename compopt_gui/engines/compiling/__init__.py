"""How a kernel becomes machine code: the compiler, the cache, and compiling in child processes."""
