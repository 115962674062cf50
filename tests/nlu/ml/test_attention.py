import torch

from nlu.ml.attention import RecurrentAttention


def by_the_equations(g, states):
    contexts = []
    state = context = torch.zeros(states.shape[1])
    for current in states:
        energies = [
            g.energy(torch.tanh(g.from_state(state) + g.from_context(context) + g.from_key(key)))
            for key in states
        ]
        state, context = current, torch.cat(energies).softmax(0) @ states
        contexts.append(context)
    return torch.stack(contexts)


def test_contexts_follow_equations_6_and_7_whatever_the_padding():
    torch.manual_seed(0)
    attention, states = RecurrentAttention(6, 4, span=64), torch.randn(2, 5, 6)
    contexts = attention(states, torch.arange(5) < torch.tensor([[5], [3]]))
    torch.testing.assert_close(contexts[0], by_the_equations(attention, states[0]))
    torch.testing.assert_close(contexts[1, :3], by_the_equations(attention, states[1, :3]))


def test_a_long_text_attends_in_blocks_to_its_very_end():
    torch.manual_seed(0)
    attention, states = RecurrentAttention(6, 4, span=3), torch.randn(2, 8, 6)
    contexts = attention(states, torch.arange(8) < torch.tensor([[8], [1]]))
    expected = torch.cat([by_the_equations(attention, block) for block in states[0].split(3)])
    torch.testing.assert_close(contexts[0], expected)
    assert contexts.isfinite().all()
