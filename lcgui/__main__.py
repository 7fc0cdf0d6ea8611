from lcgui.main import main

raise SystemExit(main())
