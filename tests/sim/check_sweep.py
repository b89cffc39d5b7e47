"""`cclosim sweep`: its table, plots and journal. The arguments are cclosim and the build folder."""

import csv
import io
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

from checks import InScratchFolder, main, output_of, run

CCLOSIM, BUILD = sys.argv[1:3]
EXAMPLES = Path(__file__).parents[2] / "examples"
RING = str(EXAMPLES / "algorithms/ring-allreduce.xml")
CHAIN = f"{BUILD}/firmware/chain.so"
FAULTY = f"{BUILD}/firmware/faulty.so"


def sweep(words, *more):
    return [CCLOSIM, "sweep", *words.split(), *more]


def rows_of(words, *more):
    return list(csv.DictReader(io.StringIO(output_of(sweep(words, *more, "--csv", "-")))))


def column(name, words, *more):
    return [row[name] for row in rows_of(words, *more)]


def points_of(words, *more, status=0, **variables):
    return json.loads(run(sweep(words, *more, "--json"), status, **variables).stdout)["points"]


def repeat(point, *more):
    return json.loads(output_of([CCLOSIM, *shlex.split(point["command"])[1:], "--json", *more]))


class Table(InScratchFolder):
    def test_sizes_double_within_each_series(self):
        rows = rows_of("allreduce --ranks 2,4 --bytes 1K..8K")
        self.assertEqual([(int(row["ranks"]), int(row["bytes"])) for row in rows],
                         [(ranks, 1024 << step) for ranks in (2, 4) for step in range(4)])

    def test_sizes_and_bandwidths_are_those_of_nccl_tests(self):
        expected = {"allreduce": (1024, 1.5), "reduce": (1024, 1), "bcast": (1024, 1),
                    "sendrecv": (1024, 1), "allgather": (256, 0.75), "alltoall": (256, 0.75),
                    "reduce_scatter": (256, 0.75), "gather": (256, 0.75), "scatter": (256, 0.75)}
        points = points_of(",".join(expected) + " --ranks 4 --bytes 8K --dtype int64")
        self.assertEqual([point["op"] for point in points], list(expected))
        for point in points:
            count, factor = expected[point["op"]]
            self.assertEqual((point["bytes"], point["count"], point["wrong"]), (8192, count, 0))
            self.assertAlmostEqual(point["algbw_gb_per_s"], 8.192 / point["time_us"])
            self.assertAlmostEqual(point["busbw_gb_per_s"], factor * point["algbw_gb_per_s"])

    def test_each_point_is_the_run_that_it_names(self):
        shutil.copy(RING, "it's a ring.xml")
        points = points_of("allreduce --bytes 6K --protocol eager,rendezvous --roce coyote-v1 "
                           "--set stack_delay_ps=1us..2us --algorithm", "built-in,it's a ring.xml",
                           "--firmware", f"built-in,{CHAIN}")
        self.assertEqual(len({point["time_us"] for point in points}), 8)
        for point in points:
            self.assertEqual(repeat(point)["time_ns"], round(point["time_us"] * 1000))

    def test_a_protocol_is_what_goes_on_the_wire(self):
        for point in points_of("sendrecv --bytes 64,8K --protocol eager,rendezvous"):
            sent = json.dumps(repeat(point, "--traffic")["sent"])
            self.assertEqual("eager" in sent, point["protocol"] == "eager", sent)

    def test_settings_are_reported_as_the_protocol_has_left_them(self):
        rows = rows_of("bcast --bytes 64K --protocol eager --spare-bytes 32K --max-eager-bytes 1K")
        rows += rows_of("bcast --bytes 4K --protocol rendezvous --rx-buffer-bytes 64K")
        self.assertEqual((rows[0]["max_eager_bytes"], rows[0]["spare_bytes"],
                          rows[1]["rx_buffer_bytes"]), ("65536", "131072", "4095"))
        self.assertEqual(column("rx_buffer_bytes", "bcast --bytes 4K --protocol eager "
                                "--max-eager-bytes 64,2K"), ["64", "1024"])

    def test_every_engine_serves_many_points(self):
        if not Path(BUILD, "lib/cclosim/cclo_systemc.so").exists():
            self.skipTest("this build has no SystemC")
        words = "sendrecv --bytes 64,128 --jobs 1 --engine"
        self.assertEqual(rows_of(words, "systemc"), rows_of(words, "model"))

    def test_files_are_written_though_nobody_reads_stdout(self):
        reader, writer = os.pipe()
        os.close(reader)
        subprocess.run(sweep("nop --seed 1..200 --csv t.csv"), stdout=writer)
        os.close(writer)
        self.assertEqual(Path("t.csv").read_text().count("\n"), 201)

    def test_a_command_holds_no_control_character_and_still_works(self):
        Path("\x1b[31m\x9b.yaml").write_text("stack_delay_ps: 3us")
        (point,) = points_of("barrier --profile", "\x1b[31m\x9b.yaml")
        self.assertTrue(point["command"].isprintable())
        report = output_of(["bash", "-c", f'cclosim() {{ "$0" "$@"; }}; {point["command"]} --json',
                            CCLOSIM])
        self.assertEqual(json.loads(report)["time_ns"], round(point["time_us"] * 1000))

    def test_the_table_has_the_figures_of_the_csv(self):
        lines = output_of(sweep("reduce --ranks 3 --bytes 4K,8K --root 1 --csv t.csv")).splitlines()
        self.assertEqual(lines[2].split(), "# size count type redop root time algbw busbw #wrong"
                         .split())
        rows = list(csv.DictReader(Path("t.csv").read_text().splitlines()))
        for line, row in zip([line for line in lines if line[0] != "#"], rows, strict=True):
            cells = line.split()
            self.assertEqual(cells[:5], [row["bytes"], row["count"], "float32", "sum", "1"])
            self.assertAlmostEqual(float(cells[5]), float(row["time_us"]), delta=0.006)
        self.assertEqual(os.listdir(), ["t.csv"])

    def test_the_workers_change_nothing(self):
        words = "bcast,barrier --ranks 2..5:+1 --bytes 1K..16K --loss 0,2% --json --jobs"
        self.assertEqual(output_of(sweep(words, "1")), output_of(sweep(words, "5")))

    def test_without_payload_the_times_stay_and_nothing_is_called_right(self):
        words = "gather --ranks 3 --bytes 3K,48K"
        self.assertEqual(column("time_us", words), column("time_us", words, "--no-payload"))
        self.assertEqual(column("wrong", words, "--no-payload"), ["", ""])

    def test_values_that_do_not_go_together_are_left_out_and_named(self):
        result = run(sweep("allreduce --ranks 2,4 --bytes 4,1K --json --algorithm",
                           f"built-in,{RING}"))
        self.assertEqual([(point["ranks"], point["algorithm"], point["bytes"])
                          for point in json.loads(result.stdout)["points"]],
                         [(2, "built-in", 4), (2, "built-in", 1024), (4, "built-in", 4),
                          (4, "built-in", 1024), (4, RING, 1024)])
        self.assertIn("is for 4 ranks, not for 2", result.stderr)
        self.assertIn("too small", result.stderr)

    def test_no_point_comes_twice(self):
        self.assertEqual(column("count", "allgather --ranks 4,4 --bytes 16,17,32,16"), ["1", "2"])
        self.assertEqual(column("bytes", "barrier --func sum,max --root 0,1"), ["0"])

    def test_files_bring_their_ranks(self):
        self.assertEqual(column("ranks", "allreduce --count 4 --algorithm", RING), ["4"])
        racks = str(EXAMPLES / "topologies/two-racks.yaml")
        ranks = len(repeat({"command": f"cclosim run nop --topology {racks}"})["cycles"])
        self.assertEqual(column("ranks", "nop --topology", racks), [str(ranks)])

    def test_a_failed_point_spares_the_others_and_can_be_repeated(self):
        words = "sendrecv --bytes 4K --loss 0,1"
        right, lost = points_of(words, status=1)
        self.assertEqual((right["status"], lost["time_us"], lost["wrong"]), ("ok", None, None))
        self.assertNotEqual(lost["status"], "ok")
        self.assertIn(lost["command"], run(sweep(words), 1).stderr)

    def test_errata_are_marked_and_may_fail_a_point(self):
        words = "reduce --ranks 8 --bytes 64K"
        (point,) = points_of(words)
        self.assertEqual(point["errata"], repeat(point)["errata"])
        self.assertIn(point["errata"][0], output_of(sweep(words)))
        self.assertEqual(points_of(words, "--fail-on-errata", status=1)[0]["status"], "error")

    def test_each_worker_guards_its_firmware(self):
        for fault, cause in ("loop", "endless loop"), ("crash", "crashed"):
            points = points_of("copy --count 4,8 --jobs 1 --firmware", f"built-in,{FAULTY}",
                               status=1, FAULT=fault, CCLOSIM_PLUGIN_SECONDS="0.2")
            self.assertEqual([cause in point.get("cause", "") for point in points],
                             [False, False, True, True])

    def test_mistakes_are_refused_before_any_work(self):
        shutil.copy(RING, "ring.csv")
        for words, cause in (
                ("alreduce", "did you mean allreduce"), ("--ranks 2", "OP is missing"),
                ("bcast --ranks 2,x", "not 'x'"), ("bcast --ranks 8..2", "below its start"),
                ("bcast --bytes 1KB", "not '1KB'"), ("bcast --bytes 1K,", "missing"),
                ("bcast --bytes 4 --count 1", "not both"), ("bcast --bytes 8G", "4 GiB"),
                ("bcast --dtype int32,int8", "not 'int8'"), ("bcast --protocol eagr", "eager?"),
                ("barrier --protocol eager", "no eager"), ("bcast --set mtu=1K", "mtu_bytes"),
                ("bcast --set mtu_bytes=1K,3", "power of two"), ("bcast --trace t", "not take"),
                ("bcast --seed 1..5000 --ranks 1..64:+1", "over 100,000 points"),
                ("bcast --profile default,no.yaml", "no.yaml"), ("bcast --topology -", "regular"),
                ("bcast --csv no/t.csv", "cannot write"), ("bcast --csv - --json", "mix"),
                ("bcast --plot a.pdf", ".svg"), ("bcast --plot speed=a.svg", "size, bars, ranks"),
                ("bcast --seed 1..30 --plot a.svg", "26 lines"),
                ("bcast --plot a.svg --csv a.svg.dat", "twice"),
                ("allreduce --algorithm ring.csv --csv ring.csv", "written over"),
                (f"bcast --profile {EXAMPLES}/tour.yaml", "a scenario, not a profile"),
                ("bcast --journal ring.csv", "not the journal")):
            result = run(sweep(words), 2)
            self.assertIn(cause, result.stderr, words)
            self.assertEqual((result.stdout, os.listdir()), ("", ["ring.csv"]), words)
        self.assertEqual(Path("ring.csv").read_text(), Path(RING).read_text())


class Journal(InScratchFolder):
    WORDS = f"copy --count 4 --seed 1..3 --firmware built-in,{FAULTY} --jobs 1 --csv t.csv"

    def start_until_stuck(self, journal):
        """The built-in firmware's points come first, and the next never ends."""
        process = subprocess.Popen(
            sweep(self.WORDS), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True,
            env=os.environ | {"FAULT": "loop", "CCLOSIM_PLUGIN_SECONDS": "0"})
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        while not journal.exists() or journal.read_text().count("\n") < 4:
            self.assertIsNone(process.poll())
            time.sleep(0.005)
        return process

    def kill_worker_of(self, process):
        workers = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True).stdout
        subprocess.run([b"kill", b"-KILL", *workers.split()], capture_output=True)

    def finish(self, *more):
        return run(sweep(self.WORDS, *more), FAULT="piecemeal")

    def test_a_killed_sweep_goes_on_and_gives_the_same(self):
        whole = self.finish().stdout, Path("t.csv").read_text()
        for number in signal.SIGKILL, signal.SIGINT:
            Path("t.csv").unlink()
            process = self.start_until_stuck(Path("t.csv.journal"))
            self.assertIn("another sweep", run(sweep(self.WORDS), 2).stderr)
            process.send_signal(number)
            self.assertEqual((process.wait(), os.listdir()), (-number, ["t.csv.journal"]))
            result = self.finish()
            self.assertIn("3 of 6 points", result.stderr)
            self.assertEqual((result.stdout, Path("t.csv").read_text()), whole)
            self.assertEqual(os.listdir(), ["t.csv"])

    def test_a_point_whose_worker_is_killed_is_tried_again(self):
        process = self.start_until_stuck(Path("t.csv.journal"))
        while process.poll() is None:
            self.kill_worker_of(process)
        self.assertEqual(process.returncode, 1)
        self.assertIn("its worker died", process.stderr.read())
        self.assertIn("3 of 6 points", self.finish().stderr)

    def test_another_sweep_leaves_the_points_of_a_killed_one(self):
        process = self.start_until_stuck(Path("t.csv.journal"))
        process.kill()
        process.wait()
        self.assertIn("3 points of another sweep", run(sweep("nop --csv t.csv")).stderr)
        self.assertIn("3 of 6 points", self.finish().stderr)

    def test_a_file_that_changes_meanwhile_gives_no_result(self):
        Path("p.yaml").write_text("issue_move_cycles: 10")
        self.WORDS += " --profile p.yaml"
        process = self.start_until_stuck(Path("t.csv.journal"))
        Path("p.yaml").write_text("issue_move_cycles: 20")
        self.kill_worker_of(process)
        self.assertIn("has changed since", process.stderr.read())

    def test_only_whole_lines_count_and_no_point_is_measured_twice(self):
        whole = self.finish("--journal", "kept").stdout
        lines = Path("kept").read_text().splitlines(keepends=True)
        self.assertEqual(len(lines), 7)
        Path("kept").write_text("".join(lines[:4]) + lines[4].replace(" 0 ", " 1 ") + lines[5][:-4])
        self.assertEqual(self.finish("--journal", "kept").stdout, whole)
        self.assertEqual(Path("kept").read_text().splitlines(keepends=True)[6:], lines[4:])

    def test_a_result_holds_only_for_the_same_options_and_files(self):
        def recalled(words):
            return run(sweep(f"sendrecv --profile p.yaml --journal kept {words}")).stderr[9:15]

        Path("p.yaml").write_text(output_of([CCLOSIM, "profile", "-o", "-"]))
        self.assertEqual([recalled("--bytes 1K,2K"), recalled("--bytes 1K..4K"),
                          recalled("--bytes 1K --protocol rendezvous"),
                          recalled("--bytes 1K --no-payload")], ["", "2 of 3", "", ""])
        Path("p.yaml").write_text(output_of([CCLOSIM, "profile", "ideal", "-o", "-"]))
        self.assertEqual(recalled("--bytes 1K"), "")


class Plots(InScratchFolder):
    def texts_of(self, path):
        return {"".join(element.itertext()).strip() for element in ElementTree.parse(path).iter()
                if element.tag.endswith("text")}

    def test_each_kind_in_each_format_is_remade_by_its_script(self):
        names = [f"{kind}.{ending}" for kind in ("size", "ranks", "bars")
                 for ending in ("svg", "txt")] + ["size.png"]
        run(sweep("bcast --ranks 2,3 --bytes 1K,4K --protocol eager,rendezvous",
                  *(f"--plot={name.split('.')[0]}={name}" for name in names)))
        for name in names:
            again = subprocess.run(["gnuplot", f"{name}.gp"], capture_output=True, check=True)
            self.assertEqual((again.stdout, again.stderr), (Path(name).read_bytes(), b""))
        self.assertLessEqual({"3 ranks, eager", "link, 100 Gb/s", "size (bytes)"},
                             self.texts_of("size.svg"))
        self.assertLessEqual({"eager, 4K bytes", "ranks"}, self.texts_of("ranks.svg"))
        self.assertLessEqual({"eager", "rendezvous", "3 ranks"}, self.texts_of("bars.svg"))

    def test_the_readmes_command_remakes_its_plot(self):
        """The picture itself depends on gnuplot's version."""
        readme = (EXAMPLES.parent / "README.md").read_text().replace("\\\n", "")
        (command,) = [line for line in readme.splitlines() if "--plot allreduce.svg" in line]
        os.symlink(EXAMPLES, "examples")
        run([CCLOSIM, *command.split()[1:]])
        picture = command.split()[-1]
        self.assertIn(f"](docs/plots/{picture})", readme)
        for name in f"{picture}.gp", f"{picture}.dat":
            kept = EXAMPLES.parent / "docs/plots" / name
            self.assertEqual(Path(name).read_text(), kept.read_text())

    def test_the_data_is_that_of_the_table_in_the_order_of_x(self):
        rows = rows_of("sendrecv --bytes 4K --set link_megabits_per_second=50000,10000 "
                       "--plot a.svg")
        lines = [line.split()[:3] for line in Path("a.svg.dat").read_text().splitlines()[2:]]
        self.assertEqual(lines, [[row["link_megabits_per_second"], row["time_us"],
                                  row["busbw_gb_per_s"]] for row in reversed(rows)])

    def test_the_limit_is_that_of_the_cards_own_links(self):
        Path("slow.yaml").write_text("links: [{ends: [0, s], rate: 25G}, [1, s]]")
        text = output_of(sweep("sendrecv --bytes 1K,2K --topology slow.yaml --plot -"))
        self.assertIn("link, 25 Gb/s", text)

    def test_points_that_real_cards_would_get_wrong_are_marked(self):
        words = "reduce --ranks 2,8 --bytes 64K --plot a.svg --plot ranks=- --plot bars=-"
        text = output_of(sweep(words)).split("errata")[1]
        self.assertEqual((text.count("real cards would fail"), text.count("us*")), (2, 1))
        self.assertEqual([line[-1] for line in Path("a.svg.dat").read_text().splitlines()[2:]],
                         ["0", "1"])

    def test_a_point_alone_or_without_a_size_can_be_drawn(self):
        for words in ("barrier --ranks 2,4", "nop --profile ideal", "copy --bytes 0,4,8",
                      "bcast --bytes 1K --plot size=- --plot ranks=-"):
            self.assertEqual(run(sweep(words, "--plot", "a.svg", "--plot", "-")).stderr, "")

    def test_names_stay_text(self):
        names = ["=SUM(1)", "@a\"b';=c", "`touch ran`", "-µ_{y}^2 <&>", "a\nEND\n!touch ran"]
        for name in names:
            shutil.copy(RING, name)
        title = "\"; system('touch ran') # `touch ran`"
        run(sweep("allreduce --bytes 1K,2K --csv t.csv --plot a.svg --plot bars=b.svg --title",
                  title, *(f"--algorithm={name}" for name in names)))
        subprocess.run(["gnuplot", "a.svg.gp"], capture_output=True, check=True)
        self.assertFalse(Path("ran").exists())
        self.assertLessEqual({title, *names[:4]}, self.texts_of("a.svg") & self.texts_of("b.svg"))
        with open("t.csv", newline="") as table:
            self.assertEqual([row["algorithm"] for row in csv.DictReader(table)][::2],
                             ["./=SUM(1)", "./@a\"b'?=c", names[2], "./" + names[3],
                              "a?END?!touch ran"])

    def test_without_gnuplot_nothing_else_is_lost(self):
        result = run(sweep("bcast --bytes 1K,2K --plot a.png --csv t.csv"), 2, PATH="/nowhere")
        self.assertIn("install", result.stderr)
        self.assertEqual(set(os.listdir()), {"a.png.gp", "a.png.dat", "t.csv", "t.csv.journal"})


if __name__ == "__main__":
    main()
