"""Each row's nearest few rows on the integer grid, for a group of masks, without storing a distance matrix.

Rows come in blocks of LANES. A key is the float32 of a squared distance, with the neighbour's row in its lowest bits.
"""

from typing import Any

from algorithms.evaluation.knn import tiles
from algorithms.evaluation.knn.compiling import inner
from algorithms.evaluation.knn.tiles import LANES, PADDING


@inner
def pack(grid: Any, order: Any, n_pairs: int, panel: Any) -> None:
    """panel[block, pair, lane] gets that row's values in two columns, side by side in one int32."""
    for pair in range(n_pairs):
        first, second = order[2 * pair], order[2 * pair + 1]
        for block in range(len(panel)):
            tiles.interleave(grid, (first, block), (second, block), panel, (block, pair))


@inner
def fill_shortlists(data: Any, work: Any, size: int, n_switches: int) -> None:
    """Fills work.shortlists[member, block, page, place, lane] with each row's smallest keys, in rising order."""
    folds, rows, row_bits = data.folds, data.rows, data.row_bits
    panel, switches, products, norms, shortlists = work.panel, work.switches, work.products, work.norms, work.shortlists
    last_page = shortlists.shape[2] - 1
    for down in range(len(folds)):
        for across in range(down, -1, -1):  # the diagonal comes first, as it gives the norms
            if across < down and folds[across, 0] == folds[down, -1]:
                continue  # all in one fold

            running, done = tiles.zeros(), 0
            for switch in range(n_switches):
                stop, member = switches[switch, 0], switches[switch, 1]
                for pair in range(done, stop):
                    running = tiles.add_products(running, panel, (down, pair), (across, pair))
                done = stop
                # Done twice, on and then off, this adds what the running sum gained in between.
                tiles.store(products, (member,), tiles.subtract(running, tiles.load(products, (member,))))

            some_hidden = folds[across, -1] == folds[down, 0] or folds[down, -1] == PADDING or across == down
            for member in range(size):
                if across == down:
                    for lane in range(LANES):
                        norms[member, down, lane] = products[member, lane, lane]
                tile = tiles.distances(tiles.load(products, (member,)), norms, (member, down), (member, across))
                tiles.store(products, (member,), tiles.zeros())
                if some_hidden:
                    tile = tiles.hide_own_fold(tile, folds, (down,), (across,))
                asking, offered = across, down
                while True:  # distances are symmetric, so a tile serves both of its blocks
                    keys = tiles.tag(tile, row_bits, rows, (offered,))
                    for page in range(last_page):
                        keys = tiles.sift(keys, shortlists, (member, asking, page))
                    tiles.sift(keys, shortlists, (member, asking, last_page))
                    if asking == down:
                        break
                    tile, asking, offered = tiles.transpose(tile), down, across
