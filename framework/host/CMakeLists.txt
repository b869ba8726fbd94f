matchbench_layer(host Boost::headers ${CMAKE_DL_LIBS})
target_compile_definitions(matchbench_host PRIVATE BOOST_DLL_USE_STD_FS)
