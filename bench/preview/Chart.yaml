apiVersion: v2
name: shop
description: A preview environment of real programs, for bench/wake-preview.
version: 0.1.0
