#include "log/log.h"
#include "net/net.h"

int main() {
    write_log("starting");
    send_order();
}
