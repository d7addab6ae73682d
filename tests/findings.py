"""What a diagnosis says of the extension."""

import pyarrow

from command import run_json


def on_a_cluster(log, folder):
    """A copy of a recorded log, for which the extension would plan 32 slots and not two."""
    text = pyarrow.input_stream(log, compression="zstd").read()
    (folder / log.stem).write_bytes(
        text.replace(b'"Spark Properties":{', b'"Spark Properties":{"spark.unskew.slots":"32",')
    )
    return folder / log.stem


def findings_of(log):
    return run_json("diagnose", log, "--no-data")["applications"][0]["findings"]


def advice_in(findings):
    return next(finding for finding in findings if finding["data_skew"])["extension_options"]


def is_cured(findings):
    causes = [finding["cause"] for finding in findings if finding["data_skew"] or "split" in finding["cause"]]
    return causes == ["split_by_extension"]
