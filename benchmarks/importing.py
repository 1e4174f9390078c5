"""How import time grows with the data: python -m benchmarks.importing DATA [--people N]"""

import argparse
import gzip
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.csv

MOST_GROWTH = 12
COPIES = 10


def write_copies(works: Path, target: Path, copies: int) -> Path:
    """Each copy has its own people and work ids, so the network grows with the file."""
    with gzip.open(target, "wb", compresslevel=1) as out:
        for copy in range(copies):
            with gzip.open(works) as lines:
                for work in map(orjson.loads, lines):
                    for item in (work, *work["members"]):
                        item["id"] = f"{item['id']}-{copy}"
                    out.write(orjson.dumps(work, option=orjson.OPT_APPEND_NEWLINE))
    return target


def write_tables(folder: Path, people: int) -> Path:
    """Generated people, each with about 15 skills and 20 collaborators, in random order."""
    rng = np.random.default_rng(0)
    ids = pa.array([f"p{person}" for person in rng.permutation(people)])
    skills = pa.array([f"skill {skill}" for skill in range(5000)])

    def skewed(names: pa.Array, count: int) -> pa.Array:
        return names.take((len(names) * rng.random(count) ** 2).astype(np.int32))

    tables = {
        "people": {"id": ids, "name": [f"Generated {person}" for person in range(people)]},
        "skills": {
            "person": ids.take(rng.integers(0, people, 15 * people)),
            "skill": skewed(skills, 15 * people),
            "level": rng.integers(1, 5, 15 * people),
        },
        "collaborations": {"source": skewed(ids, 10 * people), "target": skewed(ids, 10 * people)},
    }
    folder.mkdir()
    plain = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
    for name, columns in tables.items():
        pyarrow.csv.write_csv(pa.table(columns), folder / f"{name}.csv", plain)
    return folder


def _import(source: Path, min_works: int) -> tuple[str, float, float, float]:
    from exes.importing import import_network
    from exes_client.schemas.imports import ImportOptions
    from exes_core.progress import SILENT
    from exes_ingest.building.words import words_of
    from exes_platform.storage.store import Store
    from exes_platform.tenants import Tenant

    # Loading the stop words is a fixed cost, which would flatter the ratio.
    words_of("warm")
    with TemporaryDirectory() as home:
        wall, cpu = time.perf_counter(), time.process_time()
        options = ImportOptions(min_works=min_works)
        counts = import_network(Tenant(Store(Path(home))), "timed", options, SILENT, source).counts
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    size = f"{counts.people:,} people, {counts.collaborations:,} collaborations"
    return size, wall, cpu, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def measure(label: str, source: Path, min_works: int = 0) -> tuple[float, float]:
    """Wall and CPU seconds, in a fresh process so that its peak memory is the import's own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        size, wall, cpu, peak = pool.submit(_import, source, min_works).result()
    print(f"{label}: {size}; {wall:.1f} s, CPU {cpu:.1f} s, peak {peak:.1f} GB", flush=True)
    return wall, cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds acl/works.jsonl.gz")
    parser.add_argument("--people", type=int, default=1_000_000, help="in the generated tables")
    arguments = parser.parse_args()
    works = arguments.data / "acl" / "works.jsonl.gz"
    with TemporaryDirectory() as scratch:
        once, many = (
            measure(f"ACL x{n}", write_copies(works, Path(scratch, f"{n}.jsonl.gz"), n), 4)
            for n in (1, COPIES)
        )
        wall, cpu = np.divide(many, once)
        print(f"x{COPIES} takes {wall:.1f} times as long, CPU {cpu:.1f} (at most {MOST_GROWTH})")
        measure("Generated CSV", write_tables(Path(scratch, "tables"), arguments.people))


if __name__ == "__main__":
    main()
