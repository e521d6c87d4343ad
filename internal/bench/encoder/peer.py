"""Embeds images with PyTorch on one thread, as package encoder defines the embedding.

Arguments: the folder with model.safetensors, and float32 or bfloat16.
Each request is a line "WIDTH HEIGHT" and then the grey pixels. Each answer is a line of JSON.
"""
import json
import sys
import time

import torch
from torch.nn.functional import interpolate, normalize
from transformers import Dinov2Config, Dinov2Model

torch.set_num_threads(1)
dtype = getattr(torch, sys.argv[2])
config = Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518, patch_size=14)
model = Dinov2Model.from_pretrained(sys.argv[1], config=config, local_files_only=True).eval()

# Interpolate the positions once, as Akin does, and not for every image.
positions = model.embeddings.interpolate_pos_encoding(torch.zeros(1, 257, 384), 224, 224).detach().to(dtype)
model.embeddings.interpolate_pos_encoding = lambda *_: positions
model.to(dtype)

MEAN = torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
DEVIATION = torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1)


@torch.inference_mode()
def embed(grey):
    square = interpolate(grey[None, None] / 255, (224, 224), mode="bilinear", antialias=True)
    out = model(((square - MEAN) / DEVIATION).to(dtype), output_hidden_states=True)
    last = out.last_hidden_state[0].float()
    summary = last[0] + last[1:].mean(0)
    eighth = model.layernorm(out.hidden_states[8])[0, 1:].float()
    layout = eighth.view(2, 8, 2, 8, -1).mean((1, 3)).flatten()
    return torch.cat([normalize(summary, dim=0), normalize(layout, dim=0)])


for line in sys.stdin.buffer:
    width, height = map(int, line.split())
    pixels = bytearray(sys.stdin.buffer.read(width * height))
    grey = torch.frombuffer(pixels, dtype=torch.uint8).view(height, width)
    start = time.process_time_ns()
    embedding = embed(grey)
    cpu = time.process_time_ns() - start
    print(json.dumps({"cpu": cpu, "embedding": embedding.tolist()}), flush=True)
