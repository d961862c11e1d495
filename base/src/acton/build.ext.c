// Gives acton.build the options that the runtime was built with.
#include "acton_rts_options.h"
#include "builtin_values.h"

void actonQ_buildQ___ext_init__(void) {}

B_dict actonQ_buildQ_options(void) {
    B_dict options = $NEW(B_dict, (B_Hashable)B_HashableD_strG_witness, NULL, NULL);
#define ADD_OPTION(name, value) set_str_item(options, name, new_str(value));
    RTS_OPTION_VALUES(ADD_OPTION)
    return options;
}
