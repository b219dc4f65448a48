/* SIGINT, SIGTERM and SIGHUP request cancellation; a second SIGINT terminates immediately. */
#ifndef IOLENS_RUNTIME_INTERRUPT_H
#define IOLENS_RUNTIME_INTERRUPT_H

void install_signal_handlers(void);
bool is_interrupted(void);
/* Marks this process as interrupted if `signal_number`, which terminated a child, is one of those
 * signals. */
void propagate_child_signal(int signal_number);
/* Call after cleanup: raises the caught signal, if any, with its default action, so that the parent
 * sees it in the wait status. */
void reraise_signal(void);

#endif
