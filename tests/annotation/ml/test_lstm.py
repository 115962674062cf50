import torch

from annotation.ml.lstm import TwoWayLstm


def test_a_padded_row_reads_as_the_two_lstms_read_it_alone():
    torch.manual_seed(0)
    lstm = TwoWayLstm(3, 4, layers=2, dropout=0)
    words, lengths = torch.randn(3, 5, 3), torch.tensor([5, 1, 3])
    states, summaries = lstm(words, lengths), lstm.summarise(words, lengths)
    for at, length in enumerate(lengths):
        ahead = lstm.forwards(words[at, :length])[0]
        back = lstm.backwards(words[at, :length].flip(0))[0]
        torch.testing.assert_close(states[at, :length], torch.cat([ahead, back.flip(0)], dim=1))
        torch.testing.assert_close(summaries[at], torch.cat([ahead[-1], back[-1]]))
