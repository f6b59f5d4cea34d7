"""Doctor: explain and repair a refused request."""

from toolstep.ui.doctor.diagnose import show_diagnose

show_diagnose()
