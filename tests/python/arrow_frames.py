"""polars and Arrow. Debian 12 has neither, so only the run under conda-forge's Python names this file."""

import matchbench as mb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

TABLES = {
    "polars": pl.DataFrame,
    "categorical": lambda columns: pl.DataFrame(columns).cast({"probe_subject": pl.Categorical}),
    "arrow": pa.table,
    "chunks": lambda columns: pa.Table.from_batches(pa.table(columns).to_batches(1000)),
    "dictionary": lambda columns: pa.table(
        columns | {"probe_race": pa.array(columns["probe_race"]).dictionary_encode()}
    ),
    "parquet": lambda columns: pq.write_table(pa.table(columns), "table.parquet") or "table.parquet",
}


@pytest.mark.parametrize("kind", TABLES)
def test_a_table_gives_the_tables_of_its_csv(bench, people, kind):
    columns = people.pairs | {"score": [None, *people.scores[1:]]}
    mb.evaluate(table=TABLES[kind](columns), by="race", name="table").save("saved", report=False)
    pl.DataFrame(columns).write_csv("table.csv")
    assert (bench.folder / "saved/metrics.csv").read_text() == (
        bench.eval("table.csv", "--by", "race").out / "metrics.csv"
    ).read_text()


def test_embeddings_in_a_column_of_lists(people):
    columns = {"subject": people.subjects, "embedding": people.vectors.tolist()}
    pq.write_table(pa.table(columns), "embeddings.parquet")
    for table in (pl.DataFrame(columns), pa.table(columns), "embeddings.parquet"):
        assert mb.evaluate(embeddings=table).value("auc.auc") == people.auc()
