GASTON_LIBS += -ljson-c
