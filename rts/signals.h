// Handles the signals that ask a program to end or to print its dump. docs/faults.md lists them.
#pragma once

// On the main thread, once the workers have been created and before they start.
void rts_install_signal_handlers(void);
