find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
matchbench_layer(dataset TBB::tbb ${UTF8PROC_LIBRARY})
