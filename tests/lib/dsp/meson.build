check_dsp_sources = files('check-dsp.c')
