# Model-labelled conversation for tools that are not bundled.
tools:
  archive_project: [Archive a project., {project_id: The project's id}]
  render_status: [Check the progress of a render job., {job_id: }]
  dim_lights: [Dim the studio lights to a level., {percent int: Brightness in percent}]
  invite_member: [Invite someone to the team by email., {email: }]
  find_font: [Search the font library., {query: }]
  get_timezone: [Get the time zone of a city., {city: }]
  brew_coffee: [Brew a cup of coffee., {strength mild|strong: }]
  visa_rules: [Look up the visa requirements for a country., {country: }]
  log_hours: [Log hours worked on a date., {hours num: , date: }]
  next_train: [Get the next train departure from a station., {station: }]
  tell_fortune: [Return a fortune cookie message.]
  plate_limit: [查询城市今天的限行尾号, {city: 城市}]
  reboot_router: [重启路由器]
  renew_member: [为会员续费, {months int: 续费月数}]
  pinyin: [查询汉字的拼音, {text: 汉字}]
  gym_crowd: [查询健身房当前的人数, {branch: 门店名称}]
  unlock_locker: [打开快递柜, {code: 取件码}]
  play_story: [播放一个儿童故事, {name: 故事名称}]
  lottery: [查询彩票的开奖结果, {game 双色球|大乐透: 彩票种类}]
questions:
  Archive project P-204: archive_project(project_id="P-204")
  Go ahead and archive project P77: archive_project(project_id="P77")
  Was project P-204 archived?:
  Restore project P-204:
  Project P-204 took forever:
  How far along is render job 5512?: render_status(job_id="5512")
  What's the progress on job R90?: render_status(job_id="R90")
  I lost my job in 2020:
  Dim the lights to 30 percent: dim_lights(percent=30)
  Could you dim the lights to 15%?: dim_lights(percent=15)
  The lights flicker at 30 percent:
  Invite sam@example.org to the team: invite_member(email="sam@example.org")
  Remove sam@example.org from the team:
  Should we invite sam@example.org?:
  Search for a rounded serif font: find_font(query="rounded serif")
  Fonts matter more than people think:
  What time zone is Denver in?: get_timezone(city="Denver")
  Who came up with time zones?:
  Brew me a strong coffee: brew_coffee(strength="strong")
  Make a mild coffee, please: brew_coffee(strength="mild")
  Strong coffee keeps me up:
  Is strong coffee unhealthy?:
  Do I need a visa for Vietnam?: visa_rules(country="Vietnam")
  Visa requirements for Brazil and Chile: visa_rules(country="Brazil"), visa_rules(country="Chile")
  Getting a visa for India was a nightmare:
  Log 7.5 hours for today: log_hours(hours=7.5, date=TODAY)
  When's the next train from Kings Cross?: next_train(station="Kings Cross")
  Help me train my dog:
  Tell me my fortune: tell_fortune()
  That cookie cost a fortune:
  Visa rules for Kenya? >> What about Ghana?: visa_rules(country="Ghana")
  Archive the project >> P12: archive_project(project_id="P12")
  Archive the project >> Wait:
  北京今天限行尾号是多少: plate_limit(city="北京")
  成都限行吗？: plate_limit(city="成都")
  限行政策合理吗？:
  帮我重启一下路由器: reboot_router()
  重启路由器: reboot_router()
  路由器别重启:
  路由器重启过了吗？:
  推荐一款路由器:
  会员续费 3 个月: renew_member(months=3)
  给我续费十二个月的会员: renew_member(months=12)
  会员还有 3 个月到期:
  “饕餮”的拼音是什么: pinyin(text="饕餮")
  拼音很难学:
  望京店的健身房现在有多少人: gym_crowd(branch="望京店")
  去健身房要带什么？:
  用取件码 553201 打开快递柜: unlock_locker(code="553201")
  快递柜 553201 打不开:
  播放故事小红帽: play_story(name="小红帽")
  放一个《三只小猪》的故事: play_story(name="三只小猪")
  孩子爱听故事:
  双色球的开奖结果: lottery(game="双色球")
  大乐透开奖了吗: lottery(game="大乐透")
  买彩票能发财吗:
  成都限行吗？ >> 西安呢: plate_limit(city="西安")
  会员续费 >> 六个月: renew_member(months=6)
