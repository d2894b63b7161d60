"""TaCo's equations, MAEM, the views and the optimiser. Expected values never come from the code under test."""

import colorsys
import math
from itertools import product

import numpy as np
import pytest
import torch
from toy_data import block_page, characters

from inkstyle.training.batches import join
from inkstyle.training.labels import UNKNOWN
from inkstyle.training.optimizers import MuonWithAdamW, orthogonalize
from inkstyle.training.pool import Pool, write_pool
from inkstyle.training.recipe import StageRecipe, load_recipe
from inkstyle.training.taco import views
from inkstyle.training.taco.finetune import Finetuning
from inkstyle.training.taco.heads import Words, class_loss, ctc_loss, flag_losses, measure_losses
from inkstyle.training.taco.losses import pair_scores, scored_cosine_loss, spread, uniformity_loss
from inkstyle.training.taco.maem import Maem, mask_patches, patch_attention
from inkstyle.training.taco.pretrain import Pretraining
from inkstyle.training.taco.segments import draw_segment, draw_views
from inkstyle.training.windows import Windows


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def pool(tmp_path):
    plain, mixed = characters("some plain words h"), characters("aaaa bbbb bbbb bbb", bold="b")
    mixed["font"][4:] = 1
    write_pool(tmp_path / "pool", [block_page(plain, mixed, fonts=["Arial", "Ash"])])
    return Pool(tmp_path / "pool")


@pytest.fixture
def recipe(tmp_path):
    def load(settings=""):
        encoder = "[encoder]\nchannels = [4, 4, 8]\nwidth = 16\ndilations = [1]\nembedding = 8\n"
        (tmp_path / "toy.toml").write_text(f'folder = "run"\nfonts = "fonts"\n{encoder}{settings}')
        return load_recipe(tmp_path / "toy.toml")

    return load


def dot(x, y):
    return sum(a * b for a, b in zip(x, y, strict=True))


def d(x, y):
    return -dot(x, y) / math.sqrt(dot(x, x) * dot(y, y))


def softmax(values):
    return [math.exp(value) / sum(map(math.exp, values)) for value in values]


def test_equation_2_attends_over_patches_with_each_head_on_its_own_channels():
    channels, height, width, patch, heads = 4, 4, 6, 2, 2
    query, key, value = torch.randn(3, 1, channels, height, width).double()
    corners = list(product(range(0, height, patch), range(0, width, patch)))
    expected = torch.zeros_like(value)
    for own in ((0, 1), (2, 3)):
        cells = list(product(own, range(patch), range(patch)))
        q, k, v = (
            [[float(features[0, c, top + y, left + x]) for c, y, x in cells] for top, left in corners]
            for features in (query, key, value)
        )
        for token, (top, left) in zip(q, corners, strict=True):
            weights = softmax([dot(token, other) / math.sqrt(channels * patch**2 / heads) for other in k])
            for index, (c, y, x) in enumerate(cells):
                expected[0, c, top + y, left + x] = dot(weights, [other[index] for other in v])
    torch.testing.assert_close(patch_attention(query, key, value, patch, heads), expected)


def test_equation_3_favours_the_pair_of_middling_difficulty():
    # The difficulties are -1, -1/2 and 1. Their mean is -1/6, so p is -5/6, -2/6 and -7/6.
    z_k = torch.tensor([[1.0, 0], [2, 0], [3, 0]])
    z_i, h_j = torch.tensor([[5.0, 0], [1, 0], [-1, 0]]), torch.tensor([[1.0, 0], [0, 4], [-2, 0]])
    assert pair_scores(z_i, h_j, z_k, 0.5).tolist() == pytest.approx(softmax([-5 / 3, -2 / 3, -7 / 3]))


def test_equation_4_pairs_each_projection_with_the_other_views_prediction():
    z_i, z_j = torch.tensor([[1.0, 0], [1, 0]]), torch.tensor([[0.0, 1], [0, 1]])
    h_i, h_j = torch.tensor([[3.0, 4], [0, -2]]), torch.tensor([[2.0, 0], [5, 12]])
    loss = scored_cosine_loss(z_i, z_j, h_i, h_j, torch.tensor([0.75, 0.25]))
    assert float(loss) == pytest.approx((0.75 * (-1 - 4 / 5) + 0.25 * (-5 / 13 + 1)) / 2)


def test_equation_4_passes_no_gradient_to_the_projections():
    z_i, z_j, h_i, h_j = (torch.randn(4, 3, requires_grad=True) for _ in range(4))
    scored_cosine_loss(z_i, z_j, h_i, h_j, torch.full((4,), 0.25)).backward()
    assert z_i.grad is None and z_j.grad is None
    assert h_i.grad.all() and h_j.grad.all()


def test_equation_5s_divergence_runs_from_the_uniform_distribution_to_the_scores():
    assert float(uniformity_loss(torch.full((8,), 1 / 8))) == pytest.approx(0, abs=1e-6)
    # (log(1/4 / 1/2) + log(1) + 2 log(1/4 / 1/8)) / 4 = log(2) / 4, over log(4)
    assert float(uniformity_loss(torch.tensor([1 / 2, 1 / 4, 1 / 8, 1 / 8]))) == pytest.approx(1 / 8)


def test_pretraining_minimises_equation_5(recipe, pool, rng):
    stage, outputs = Pretraining(recipe("[pretrain]\ntemperature = 0.05\nprojection = 8")), []
    for head in (stage.contrast.project, stage.contrast.predict):
        head.register_forward_hook(lambda module, inputs, output: outputs.append(output.tolist()))
    loss = stage.losses(join([draw_views(pool, 6, rng)]))["loss"]
    z_i, z_j, h_i, h_j, z_k = outputs
    difficulty = [(d(z_k[n], z_i[n]) + d(z_k[n], h_j[n])) / 2 for n in range(6)]
    scores = softmax([-abs(each - sum(difficulty) / 6) / 0.05 for each in difficulty])
    cosine = sum(scores[n] * (d(z_i[n], h_j[n]) + d(z_j[n], h_i[n])) for n in range(6)) / 2
    divergence = sum(math.log(1 / 6 / score) / 6 for score in scores)
    assert loss.item() == pytest.approx(cosine + 2 * divergence / math.log(6), abs=1e-4)


def test_spread_is_one_on_the_sphere_and_zero_after_a_collapse():
    assert float(spread(7 * torch.randn(2000, 32))) == pytest.approx(1, abs=0.01)
    assert float(spread(torch.rand(50, 1).add(1) * torch.randn(32))) == pytest.approx(0, abs=1e-5)


def test_masks_are_whole_patches_that_differ_by_channel_at_a_rate_up_to_delta():
    masked = mask_patches(torch.ones(200, 32, 8, 64), patch=4, delta=0.2)
    patches = masked.reshape(200, 32, 2, 4, 16, 4)
    assert torch.equal(patches.amin((3, 5)), patches.amax((3, 5)))
    assert masked.unique().tolist() == [0, 1]
    assert masked.amax(1).all(), "no patch is masked in every channel"
    rates = 1 - masked.mean((1, 2, 3))
    assert rates.quantile(torch.tensor([0, 0.25, 0.5, 0.75, 1])).tolist() == pytest.approx(
        [0, 0.05, 0.1, 0.15, 0.2], abs=0.035
    )


def test_maem_masks_in_training_only():
    maem, features = Maem(8, narrow=4), torch.randn(4, 8, 4, 32)
    assert not torch.equal(maem(features), maem(features))
    masking = maem.eval()(features)
    maem.delta = 0
    assert torch.equal(maem(features), masking)


def test_half_of_the_views_are_reordered_and_words_stay_whole(rng):
    words = [np.full((2, 3, 3), number, np.uint8) for number in range(6)]
    orders = [views.reorder(words, rng)[0, :, 0].reshape(6, 3) for _ in range(600)]
    assert all(np.sort(order, axis=0).tolist() == [[number] * 3 for number in range(6)] for order in orders)
    assert np.mean([order[:, 0].tolist() != list(range(6)) for order in orders]) == pytest.approx(0.5, abs=0.06)


def test_crops_keep_80_percent_of_the_height_and_60_of_the_width_anywhere(rng):
    positions = np.indices((100, 100)).transpose(1, 2, 0)
    crops = [views.crop(positions, rng) for _ in range(600)]
    sizes = np.array([crop.shape[:2] for crop in crops])
    assert (sizes.min(0).tolist(), sizes.max(0).tolist()) == ([80, 60], [100, 100])
    assert (np.max([crop[0, 0] for crop in crops], axis=0) > (15, 30)).all()


@pytest.mark.parametrize(("size", "expected"), [((16, 50), (32, 100)), ((32, 512), (16, 256)), ((32, 1), (32, 1))])
def test_rescaling_keeps_the_aspect_ratio(size, expected):
    assert views.rescale(np.zeros((*size, 3), np.uint8)).shape[:2] == expected


def test_jitter_has_the_papers_chance_brightness_and_contrast(rng):
    greys = np.array([[[80] * 3, [120] * 3]], np.uint8)
    jittered = np.array([views.jitter_color(greys, rng)[0, :, 0] for _ in range(1000)], float)
    assert (jittered != (80, 120)).any(1).mean() == pytest.approx(0.8, abs=0.04)
    brightness = jittered.mean(1) / 100
    contrast = (jittered[:, 1] - jittered[:, 0]) / 40 / brightness
    for factor in (brightness, contrast):
        assert (factor.min(), factor.max()) == pytest.approx((0.6, 1.4), abs=0.05)


def test_jitter_turns_the_hue_by_up_to_a_tenth_either_way(rng):
    red = np.array([[[140, 70, 70]]], np.uint8)
    hues = np.array([colorsys.rgb_to_hsv(*views.jitter_color(red, rng)[0, 0] / 255)[0] for _ in range(500)])
    turns = (hues + 0.5) % 1 - 0.5
    assert (turns.min(), turns.max()) == pytest.approx((-0.1, 0.1), abs=0.015)


def test_the_third_view_is_neither_cropped_nor_reordered(rng):
    words = [np.full((32, 40, 3), level, np.uint8) for level in (40, 80, 120)]
    drawn = [views.three_views(words, rng) for _ in range(20)]
    assert all(
        third.shape == (32, 120, 3) and (np.diff(third[0, ::40, 0].astype(int)) > 0).all() for *_, third in drawn
    )
    assert any(first.shape != second.shape for first, second, _ in drawn)


def test_spans_end_where_the_style_changes_and_leave_out_mixed_words():
    spans = views.single_style_spans(characters("aa aa bb ab aa", bold="b"))
    assert spans == [[(13, 44), (44, 80)], [(80, 116)], [(152, 183)]]


def test_a_segment_is_of_one_style_and_carries_its_font(pool, rng):
    widths = {0: set(), 1: set()}
    for _ in range(40):
        words, labels = draw_segment(pool, rng)
        widths[labels["font"].item()].add(tuple(word.shape[1] for word in words))
    assert widths == {0: {(55, 72, 72, 19), (72, 72, 19)}, 1: {(60, 60, 43)}}


def test_head_losses_pass_over_unknown_targets():
    logits = torch.tensor([[[0.0, 9], [math.log(3), 9], [50, 9]]])
    flags = flag_losses(logits, torch.tensor([[[1, UNKNOWN], [0, UNKNOWN], [UNKNOWN, UNKNOWN]]]))
    assert flags.tolist() == pytest.approx([(math.log(2) + math.log(4)) / 2, 0])
    measures = measure_losses(torch.tensor([[1.0], [7]]), torch.tensor([[0.5], [math.nan]]))
    assert measures.tolist() == pytest.approx([0.5], abs=0.01)
    assert float(class_loss(torch.zeros(2, 4), torch.tensor([3, UNKNOWN]))) == pytest.approx(math.log(4))


def test_ctc_counts_every_path_that_spells_the_text():
    # Three of the nine paths over two frames spell class 2; the frame of unknown text is a sure blank.
    loss = ctc_loss(torch.zeros(1, 3, 3), torch.tensor([[2, 2, UNKNOWN]]))
    assert float(loss) == pytest.approx(-math.log(3 / 9) / 3)


def test_words_do_not_run_on_from_one_window_to_the_next():
    words = Words(torch.tensor([[4, 4, UNKNOWN, 5, 5], [5, 5, 6, 7, 7]]), least_columns=2)
    assert words.mean(torch.arange(10).reshape(2, 5, 1)).flatten().tolist() == [0.5, 3.5, 5.5, 8.5]
    assert words.shared(torch.tensor([[1, 1, 0, 1, 0], [0, 0, 0, 2, 2]])).flatten().tolist() == [1, UNKNOWN, 0, 2]


def test_the_font_loss_counts_five_times_and_the_others_once(recipe, pool, rng):
    batch = join([Windows(pool, pool.fonts).draw(4, 128, rng)])

    def losses(weights):
        torch.manual_seed(0)
        found = Finetuning(recipe(f"[finetune.weights]\n{weights}"), pool.fonts).losses(batch)
        return {name: value.item() for name, value in found.items()}

    default = losses("")
    for name, weight in {"font": 5, "bold": 1, "italic": 1, "underline": 1, "strike": 1}.items():
        assert (default["loss"] - losses(f"{name} = 0")["loss"]) / default[name] == pytest.approx(weight, abs=0.01)


@pytest.mark.parametrize("shape", [(8, 40), (40, 8)])
def test_orthogonalising_levels_the_singular_values_and_keeps_their_vectors(shape):
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    result = orthogonalize(left @ torch.logspace(1, 2.5, 8).diag() @ right)
    values = (left.T @ result @ right.T).diagonal()
    torch.testing.assert_close(result, left @ values.diag() @ right, atol=1e-3, rtol=0)
    assert values.min() > 0.65 and values.max() < 1.25


def test_muon_takes_the_kernels_and_adamw_the_rest():
    kernel, bias = (torch.nn.Parameter(torch.zeros(shape)) for shape in [(4, 4, 3, 3), (4,)])
    kernel.grad, bias.grad = torch.randn_like(kernel), torch.randn_like(bias)
    left, _, right = torch.linalg.svd(kernel.grad.flatten(1), full_matrices=False)
    MuonWithAdamW([kernel], [bias], StageRecipe(learning_rate=0.1), torch.float32).step()
    assert torch.cosine_similarity(kernel.flatten(), -(left @ right).flatten(), 0) > 0.97
    assert kernel.square().mean().sqrt().item() == pytest.approx(0.2 * 0.1, rel=0.3)
    torch.testing.assert_close(bias.data, -0.1 * bias.grad.sign())
