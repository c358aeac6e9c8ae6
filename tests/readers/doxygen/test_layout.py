"""Edges inferred from where Graphviz put the boxes."""

import random
import subprocess

from support import need

from incguard.readers.doxygen.maps import infer_children, read_maps, rows_of


def test_boxes_at_nearly_one_height_are_one_row():
    assert rows_of([37, 187, 190, 337, 187]) == [0, 1, 1, 2, 1]


def test_a_box_with_two_possible_parents_gets_neither():
    assert infer_children(order=[1, 2, 3], rows=[0, 1, 2], linked={2}) == {1: {2}}


def test_a_box_with_no_link_has_no_children():
    assert infer_children(order=[1, 2, 3], rows=[0, 1, 2], linked=set()) == {1: {2, 3}}


def test_a_box_that_is_written_after_a_higher_number_has_a_later_parent():
    assert infer_children(order=[1, 2, 4, 3], rows=[0, 1, 1, 2], linked={2}) == {1: {2, 4}, 2: {3}}


def test_a_map_with_a_missing_number_gives_no_edges():
    assert infer_children(order=[1, 2, 4], rows=[0, 1, 1], linked={2}) == {}


class RandomGraph:
    """A DOT graph that is written depth first, as Doxygen writes it. `edges` joins the numbers of its boxes."""

    def __init__(self, generator):
        self._generator = generator
        self._size = generator.randint(3, 45)
        self._numbers = {}
        self._statements = []
        self.edges = set()
        self._write_file(0)

    def dot(self):
        statements = "\n".join(self._statements)
        return f'digraph "src/root.cpp" {{node [fontsize=10,shape=record];\n{statements}}}\n'

    def _write_file(self, file):
        number = len(self._numbers) + 1
        self._numbers[file] = number
        is_root = file == 0
        has_link = not is_root and self._generator.random() < 0.7
        link = ""
        if has_link:
            link = f'URL="$f{file}_8h.html",'
        self._statements.append(f'Node{number} [label="{self._label()}",{link}tooltip=" ",height=0.2,width=0.4];')
        if is_root or has_link:
            for included in self._choose_includes(file):
                self._write_include(number, included)

    def _write_include(self, parent_number, file):
        number = self._numbers.get(file, len(self._numbers) + 1)
        self._statements.append(f"Node{parent_number} -> Node{number};")
        self.edges.add((parent_number, number))
        if file not in self._numbers:
            self._write_file(file)

    def _choose_includes(self, file):
        later_files = range(file + 1, self._size)
        count = min(len(later_files), self._generator.randint(1, 5))
        return self._generator.sample(later_files, count)

    def _label(self):
        line_count = self._generator.choice([1, 1, 2, 3])
        lines = ["x" * self._generator.randint(3, 17) for _ in range(line_count)]
        return r"\l".join(lines)


def test_no_inferred_edge_is_ever_false():
    generator = random.Random(1)
    graphs = [RandomGraph(generator) for _ in range(300)]
    dot = "".join(graph.dot() for graph in graphs)
    maps = subprocess.check_output([need("dot"), "-Tcmapx"], input=dot, text=True)
    drawings = list(read_maps(maps, "random"))
    for drawing, graph in zip(drawings, graphs, strict=True):
        inferred = {(parent, child) for parent, child, _ in drawing.edges}
        assert inferred <= graph.edges
    assert sum(len(drawing.edges) for drawing in drawings) > 1500
