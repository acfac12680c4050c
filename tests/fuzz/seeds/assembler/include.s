.include "a"
.include "b"
