// Telling embeddings from a matrix of scores, by a first look at a file.
#pragma once

#include <optional>
#include <string>

#include "formats/embeddings/vector_columns.hpp"

namespace matchbench {

/// A file's block of numbers. It has no columns if there is none.
struct Outline {
  SharedFile file;
  std::size_t rows = 0, columns = 0;  ///< `rows` is 0 in a text file, where they are not counted.
  std::optional<mb::Matrix> matrix;
  std::optional<VectorColumns> table;

  bool may_be_embeddings() const { return matrix || (table && table->telling()); }
};

Outline outline_of(const std::string& path);

/// Whether it cannot be scores, given the table `samples`, which may be empty. Refuses what has the shape of
/// scores but the numbers of embeddings.
bool holds_embeddings(const Outline& outline, const std::string& samples);

/// Refuses an archive that holds two embeddings and a truth for each pair, with the way to score them.
void refuse_embeddings_of_pairs(const FileBytes& file);

/// Whether an array's name says that it holds scores or distances.
bool is_called_scores(std::string_view name);

/// The rows of a sample table.
std::size_t samples_in(const std::string& table);

/// Whether `table` describes subjects, whom the file of `embeddings` names itself.
bool adds_to_subjects(const std::string& table, const std::string& embeddings);

}  // namespace matchbench
