"""The framework that every kind of model builds on.

Read it in this order. No file imports one from a later line.

1. Parameters and small helpers: `params`, `base_settings`, `discovery`, `checks`.
2. A fitted model: `chunked`, `explanation`, `fitted`, `evaluation`.
3. A run: `run`, `curves`, `weighting`, `thresholds`, `diagnosis`, `single_fit`, `library`.
4. What a model or a solver declares: `declaration`, `library_declaration`, `external_model`,
   `descent/`, `solvers/`.
5. All the declarations together: `registry`, `settings`.
6. What uses those: `settings_text`, `convergence`, `memory`, `external_server`, `external_client`.
"""
