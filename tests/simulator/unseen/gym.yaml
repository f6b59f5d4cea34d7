# Blind, model-labelled questions for the invented tools of a small gym app, as its developer would try them.
tools:
  get_member: [Look up a member's profile and membership status., {member_id: "Member ID, e.g. M1001"}]
  list_classes: [List the group classes scheduled on a date., {date: Date in YYYY-MM-DD format}]
  book_class: [Reserve a spot in a group class for the current user., {class_type yoga|spin|pilates|boxing: Type of class, date: Date in YYYY-MM-DD format}]
  cancel_booking: [Cancel an existing class booking., {booking_id: "Booking ID, e.g. B204"}]
  log_weight: [记录当前用户的体重, {kg num: 体重，单位公斤}]
  get_occupancy: [查询健身房当前的在场人数]
  open_locker: [Unlock a locker in the changing room., {number int: Locker number}]
questions:
  Look up member M1042: get_member(member_id="M1042")
  Is M2210's membership still active?: get_member(member_id="M2210")
  member M3007 status: get_member(member_id="M3007")
  Pull up M1001 and M1002 for me: get_member(member_id="M1001"), get_member(member_id="M1002")
  What classes are on today?: list_classes(date=TODAY)
  Could I see tomorrow's timetable, please?: list_classes(date=TOMORROW)
  classes 2027-03-15: list_classes(date="2027-03-15")
  Book me into yoga tomorrow: book_class(class_type="yoga", date=TOMORROW)
  Sign me up for today's spin class: book_class(class_type="spin", date=TODAY)
  I'd like to reserve a spot in pilates on 2027-04-02: book_class(class_type="pilates", date="2027-04-02")
  Cancel booking B318: cancel_booking(booking_id="B318")
  Can't make it tonight, please drop my reservation B552: cancel_booking(booking_id="B552")
  Log my weight as 72.5 kg: log_weight(kg=72.5)
  Weighed in at 81 kilos this morning, save that: log_weight(kg=81)
  How busy is the gym right now?: get_occupancy()
  current occupancy: get_occupancy()
  Open locker 27: open_locker(number=27)
  hey can you unlock 114 for me, my bag's in there: open_locker(number=114)
  Unlock lockers 5 and 6: open_locker(number=5), open_locker(number=6)
  Record 68 kg and open locker 12: log_weight(kg=68), open_locker(number=12)
  Cancel B410 and show me tomorrow's classes: cancel_booking(booking_id="B410"), list_classes(date=TOMORROW)
  Show today's classes >> What about tomorrow?: list_classes(date=TOMORROW)
  Book yoga for tomorrow >> Boxing too: book_class(class_type="boxing", date=TOMORROW)
  Open my locker >> It's number 43: open_locker(number=43)
  Show member M1500 >> and M1501?: get_member(member_id="M1501")
  hello, anyone there?:
  What's the difference between yoga and pilates?:
  How much protein should I eat after a workout?:
  Don't cancel B318, I'm going after all:
  Yesterday's spin class nearly killed me:
  Locker 27 smells awful:
  Cancel my booking:
  I want to log my weight:
  Change the credit card on my account:
  Turn the music down in studio 2:
  Recommend a good book about running:
  Open locker 9 >> Got my stuff, cheers:
  查一下会员 M2088 的资料: get_member(member_id="M2088")
  M1314 的会员卡过期了没: get_member(member_id="M1314")
  会员信息 M5020: get_member(member_id="M5020")
  今天都有啥课: list_classes(date=TODAY)
  麻烦把明天的团课课表发我看看: list_classes(date=TOMORROW)
  2027年5月8日有哪些课程？: list_classes(date="2027-05-08")
  帮我约明天的瑜伽课: book_class(class_type="yoga", date=TOMORROW)
  今天的动感单车给我报个名: book_class(class_type="spin", date=TODAY)
  预约 2027-06-01 的拳击课: book_class(class_type="boxing", date="2027-06-01")
  取消预约 B607: cancel_booking(booking_id="B607")
  临时要加班，B233 那节课帮我退了吧: cancel_booking(booking_id="B233")
  把 B701 和 B702 都取消掉: cancel_booking(booking_id="B701"), cancel_booking(booking_id="B702")
  记录体重 63.4 公斤: log_weight(kg=63.4)
  刚称了一下 75kg，帮我记上: log_weight(kg=75)
  我今天 130 斤，记一下: log_weight(kg=65)
  现在健身房人多不多？: get_occupancy()
  在场人数: get_occupancy()
  打开 36 号储物柜: open_locker(number=36)
  八号柜子帮我开一下呗: open_locker(number=8)
  看看现在馆里有多少人，再查下今天的课表: get_occupancy(), list_classes(date=TODAY)
  查会员 M3301 >> 再查下 M3302: get_member(member_id="M3302")
  我想预约普拉提 >> 就明天吧: book_class(class_type="pilates", date=TOMORROW)
  开一下 15 号柜 >> 说错了，是 51 号: open_locker(number=51)
  帮我记一下体重 >> 58.5 公斤: log_weight(kg=58.5)
  早上好呀:
  你是真人还是机器人？:
  深蹲的时候膝盖能不能超过脚尖？:
  怎样才能科学地减轻体重？:
  先别开 36 号柜:
  明天的瑜伽课不用帮我约了:
  上周的拳击课挺过瘾的:
  我朋友半年瘦了 10 公斤，太厉害了:
  帮我查个会员:
  把储物柜打开:
  给我开张发票:
  明天上海会下雨吗:
  取消预约 B115 >> 好嘞，谢啦:
  这家健身房的教练人都挺好的:
