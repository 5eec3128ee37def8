"""The optimiser that every method is trained by."""

from inspect import unwrap

import torch


class Adam(torch.optim.Adam):
    """PyTorch's Adam, without the wrappers that import its compiler: that takes two seconds."""

    add_param_group = unwrap(torch.optim.Adam.add_param_group)
    zero_grad = unwrap(torch.optim.Adam.zero_grad)
    state_dict = unwrap(torch.optim.Adam.state_dict)
    load_state_dict = unwrap(torch.optim.Adam.load_state_dict)
    step = torch.no_grad()(unwrap(torch.optim.Adam.step))
