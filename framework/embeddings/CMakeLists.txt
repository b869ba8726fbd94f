matchbench_layer(embeddings TBB::tbb hwy::hwy)
target_compile_options(matchbench_embeddings PRIVATE -fno-math-errno)
