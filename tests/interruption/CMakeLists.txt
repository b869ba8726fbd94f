add_library(kill_at_step MODULE kill_at_step.c)
