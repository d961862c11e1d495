// Acton's build expects this header. The run queues are private to the scheduler.
#pragma once
