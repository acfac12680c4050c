DEVICE_SOURCES += $(wildcard gpu/device/graphics/*.c)

# The loops over lanes must become vector code. These flags allow that, and change no result.
VECTORISE := -O3 -fopenmp-simd -fno-math-errno -fno-trapping-math

CFLAGS_gpu/device/alu.c := $(VECTORISE)
CFLAGS_gpu/device/alu_avx2.c := $(VECTORISE) -mavx2 -mfma
CFLAGS_gpu/device/format.c := $(VECTORISE)
CFLAGS_gpu/device/distributor.c := $(VECTORISE)
CFLAGS_gpu/device/transfer.c := $(VECTORISE)
CFLAGS_gpu/device/texture.c := $(VECTORISE)
CFLAGS_gpu/device/sampler.c := $(VECTORISE)
CFLAGS_gpu/device/texture_avx2.c := $(VECTORISE) -mavx2 -mfma
