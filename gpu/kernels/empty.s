; The smallest kernel. Launching it costs only the trip to the GPU and back, which gpuping times.

    exit
