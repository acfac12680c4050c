# The debugger for GPU programs edits its command lines with libedit.

GASTON_LIBS += -ledit
