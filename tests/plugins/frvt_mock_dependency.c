/* The highest score of the mock FRVT library, kept apart so that it has a dependency. */
double mock_top_score(void) { return 1000; }
