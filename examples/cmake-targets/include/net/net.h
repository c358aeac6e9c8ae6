#pragma once

void send_order();
