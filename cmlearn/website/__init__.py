"""The course as a static JupyterLite site, in which Python runs inside the learner's browser."""
