# Builds example.c, with the shared library and with the static one:
#
#     cmake -S . -B build && cmake --build build

cmake_minimum_required(VERSION 3.18)
project(latkex_example C)
find_package(latkex 0.2 REQUIRED)

add_executable(example example.c)
target_link_libraries(example PRIVATE latkex::latkex)

add_executable(example_static example.c)
target_link_libraries(example_static PRIVATE latkex::static)
