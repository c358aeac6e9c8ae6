cmake_minimum_required(VERSION 3.20)
project(shop CXX)

# With one folder for all headers, any target can include any of them.
include_directories(include)

add_library(log src/log.cpp include/log/log.h)

add_library(net src/net.cpp include/net/net.h)
target_link_libraries(net PRIVATE log)

add_executable(app src/main.cpp)
target_link_libraries(app PRIVATE net)
