// Joins the cluster. Apart from cluster.h, since the client's headers clash with Acton's.
#pragma once

#include <stdbool.h>

// Reads the flags, connects and announces this node. False if the program was stopped first.
bool db_cluster_join(void);
