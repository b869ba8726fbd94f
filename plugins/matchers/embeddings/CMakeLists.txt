matchbench_builtin(embeddings embeddings.cpp)
