/* The two forms in which `gaston spec` prints the hardware's tables. */
#pragma once

void spec_print_json(void);
void spec_print_header(void);
