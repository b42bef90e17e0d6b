cmake_minimum_required(VERSION 3.16)
project(read_digits CXX)

find_package(tandem 0.1 REQUIRED)
find_package(Threads REQUIRED)

add_executable(read_digits read_digits.cpp)
target_link_libraries(read_digits PRIVATE tandem::tandem Threads::Threads)
