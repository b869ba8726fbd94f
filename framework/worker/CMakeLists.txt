# The worker needs no shared library but the C library, so it starts whatever a vendor's folder holds, and a
# plugin gets the C++ runtime that it asks for. It therefore compiles the little that it shares with the host.
add_executable(matchbench-worker main.cpp backtrace.cpp channel.cpp keeper.cpp ../base/error.cpp
  ../host/instance.cpp ../host/library.cpp ../host/matcher.cpp ../host/worker_protocol.cpp)
target_include_directories(matchbench-worker PRIVATE ..)
target_compile_definitions(matchbench-worker PRIVATE BOOST_DLL_USE_STD_FS)
target_compile_options(matchbench-worker PRIVATE -O1)
target_link_options(matchbench-worker PRIVATE -static-libstdc++ -static-libgcc)

# libbacktrace comes with GCC, whose own folders other compilers search only for libraries.
find_path(BACKTRACE_HEADERS backtrace.h HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} PATH_SUFFIXES include REQUIRED)
configure_file(${BACKTRACE_HEADERS}/backtrace.h libbacktrace/backtrace.h COPYONLY)
target_include_directories(matchbench-worker SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(matchbench-worker PRIVATE
  matchbench::sdk fmt::fmt-header-only Boost::headers backtrace ${CMAKE_DL_LIBS})

set_target_properties(matchbench-worker PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${MATCHBENCH_PLUGIN_DIR})
install(TARGETS matchbench-worker DESTINATION ${MATCHBENCH_PLUGIN_DIR})
