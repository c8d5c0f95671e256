// A shared library needs one source file of its own; all of its code comes from the archives.
