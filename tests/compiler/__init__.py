"""Tests of the GLSL compiler."""
