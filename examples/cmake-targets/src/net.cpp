#include "net/net.h"

#include "log/log.h"

void send_order() { write_log("sent"); }
